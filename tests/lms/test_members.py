from autograder.gradebook.students.identity import identity
from autograder.lms.handin import Handin
from autograder.lms.members import assign_ids, members
from autograder.lms.sheets import Row

PADDED, BARE = identity("Student One", login="0041"), identity("Student Two", login="41")


def test_usernames_that_differ_in_zeros_are_two_students():
    for roster in ([], [Row(BARE), Row(PADDED)]):
        everyone = members([Handin(PADDED), Handin(BARE)], roster)
        senders = {m.who.login: [each.who.login for each in m.handins] for m in everyone}
        assert senders == {"0041": ["0041"], "41": ["41"]}
    assert assign_ids([PADDED], {"41": BARE}) == ["0041"]
    assert assign_ids([BARE, PADDED], {"0041": PADDED, "41": BARE}) == ["41", "0041"]


def test_a_spreadsheet_may_drop_the_zeros_of_one_student():
    (member,) = members([Handin(PADDED)], [Row(identity("Student One", login="41"))])
    assert member.row and member.handins
