"""Telling whether a download, a sheet and the gradebook speak of the same person.

A wrong match gives one student another's grade, so whatever could mean two people matches nobody.
"""

import hashlib
import itertools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial

import msgspec

# The kinds of key, strongest first. Moodle's and anonymous ids hold for one assignment, whose name
# is added to the kind, as in "moodle/ps1".
LMS_USER = "canvas"  # the number that nbgrader calls lms_user_id, under its stored name
KINDS = ("folder", LMS_USER, "brightspace", "moodle", "anonymous", "email", "login", "number")
_REGISTERED = ("email", "login", "number")

Key = tuple[str, str]


class Identity(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str = ""
    keys: frozenset[Key] = frozenset()
    first: str = ""
    last: str = ""
    email: str = ""  # this and the login as they were spelled
    login: str = ""

    def values(self, *kinds: str) -> set[str]:
        """This person's keys of these kinds."""
        return {value for kind, value in self.keys if kind in kinds}

    def joined(self, newer: "Identity") -> "Identity":
        """All that the two know. A name from a sheet beats one from a file's name."""
        named = newer if newer.last or (newer.name and not self.last) else self
        keys = self.keys | newer.keys
        email, login = newer.email or self.email, newer.login or self.login
        return Identity(named.name, keys, named.first, named.last, email, login)

    @property
    def has_run_on_name(self) -> bool:
        """Whether all that is known is a name such as "familygiven", from a file's name."""
        return " " not in self.name and bool(self.values(LMS_USER))

    @property
    def label(self) -> str:
        """What to call this person in a message."""
        known = self.login or self.email or min((value for _, value in self.keys), default="")
        return f"{self.name} ({known})" if self.name and known else self.name or known


def identity(name: str = "", *, first: str = "", last: str = "", **keys: str) -> Identity:
    """Build an identity from texts as they are found. Blank keys are left out."""
    name, first, last = (_tidy(text) for text in (name, first, last))
    if name.count(",") == 1 and not last:
        last, first = (part.strip() for part in name.split(","))
    email = keys["email"].strip() if "@" in keys.get("email", "") else ""
    spelled = {
        (kind, value if kind.startswith(("folder", "anonymous")) else canonical(value))
        for kind, value in (keys | {"email": email}).items()
        if value.strip(" #-")
    }
    login = keys.get("login", "").strip(" #-")
    name = f"{first} {last}".strip() or name
    return Identity(name, frozenset(spelled), first, last, email, login)


def _tidy(name: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f]", " ", unicodedata.normalize("NFC", name)).split())


def canonical(value: str) -> str:
    """An id without what spreadsheets change: case, leading zeros and Brightspace's #."""
    value = unicodedata.normalize("NFC", value).strip().lstrip("#'").casefold()
    return re.sub(r"^0*(\d+)(?:\.0+)?$", r"\1", value[:300])


@lru_cache(maxsize=1 << 16)
def words(text: str) -> tuple[str, ...]:
    """The words of a name, without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text[:300].casefold())
    bare = "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")
    return tuple(re.findall(r"[^\s!-/:-@\[-`{-~\u2018\u2019]+", bare))


def slug(text: str) -> str:
    """A name or heading without case, accents, spaces or punctuation."""
    return "".join(words(text))


Labeller = Callable[[Identity], Iterable[object]]
"""Gives the keys or names by which a person can be looked up."""

_MANY = 20  # more people than this with one name are not compared pair by pair


def match(wanted: Sequence[Identity], known: Sequence[Identity]) -> dict[int, int]:
    """Pair places in `wanted` with places in `known`, one to one: by keys first, then by names."""
    pairs: dict[int, int] = {}

    def pair_by(
        left: Labeller, right: Labeller, allowed: Callable[[Identity, Identity], bool]
    ) -> None:
        taken = set(pairs.values())
        if len(pairs) == min(len(wanted), len(known)):
            return
        ours = _index(left, ((n, who) for n, who in enumerate(wanted) if n not in pairs))
        theirs = _index(right, ((n, who) for n, who in enumerate(known) if n not in taken))
        links = set()
        for label in ours.keys() & theirs.keys():
            is_crowded = max(len(ours[label]), len(theirs[label])) > _MANY
            for one, other in itertools.product(ours[label][:_MANY], theirs[label][:_MANY]):
                if is_crowded or allowed(wanted[one], known[other]):
                    links.add((one, other))
        forward, backward = Counter(a for a, _ in links), Counter(b for _, b in links)
        pairs.update((a, b) for a, b in links if forward[a] == backward[b] == 1)

    for kind in KINDS:
        if kind == "login":
            pair_by(_login_as_spelled, _login_as_spelled, _are_no_lookalikes)
        keys = partial(_keys, kind)
        pair_by(keys, keys, _same_name if kind == "moodle" else _are_no_lookalikes)
    pair_by(_folders, _aliases, _compatible)
    pair_by(_aliases, _folders, _compatible)
    pair_by(_exact_name, _exact_name, _compatible)
    pair_by(_loose_names, _loose_names, _compatible_and_listed)
    return pairs


def hub_namesakes(people: Mapping[str, Identity]) -> dict[str, str]:
    """For each id that is a hub's name for exactly one other of these people, that one's id.

    A roster may have JDoe1 where the hub has jdoe1, or jupyter-jdoe1.
    """
    ids, everyone = list(people), list(people.values())
    owners = _index(_aliases, enumerate(everyone))
    found = {}
    for student, who in people.items():
        others = [ids[n] for n in owners.get(canonical(student), []) if ids[n] != student]
        is_account = student in who.values("folder")
        if is_account and len(others) == 1 and _compatible(who, people[others[0]]):
            found[student] = others[0]
    return found


def sharing_a_hub_name(people: Mapping[str, Identity]) -> dict[str, set[str]]:
    """For each of these people, those of whom either's id is a hub's name for the other."""
    ids, owners = list(people), _index(_aliases, enumerate(people.values()))
    found: dict[str, set[str]] = {student: set() for student in people}
    for student, who in people.items():
        for folder in _folders(who):
            for position in owners.get(folder, []):
                found[student].add(ids[position])
                found[ids[position]].add(student)
    return found


def may_be_one(one: Identity, other: Identity, *, have_same_assignment: bool) -> bool:
    """Whether `one`, who has handed in work, may be `other` under a second id.

    Nothing may tell them apart. Then it is enough that one's id is a hub's name for the other,
    or that `one` is on no roster, `other` is, and no assignment has work from both.
    """
    is_hubs_name = _folders(one) & _aliases(other) or _folders(other) & _aliases(one)
    is_stray = not have_same_assignment and not _is_listed(one) and _is_listed(other)
    return bool(is_hubs_name or is_stray) and _compatible(one, other)


def _index(labels: Labeller, people: Iterable[tuple[int, Identity]]) -> dict[object, list[int]]:
    positions = defaultdict(list)
    for position, who in people:
        for label in labels(who):
            positions[label].append(position)
    return positions


def _keys(kind: str, who: Identity) -> set[Key]:
    return {key for key in who.keys if key[0].startswith(kind)}


def _login_as_spelled(who: Identity) -> set[str]:
    return {who.login.casefold()} - {""}


def _are_no_lookalikes(one: Identity, other: Identity) -> bool:
    """A spreadsheet turns the username 0041 into 41. Under two names, those are two people."""
    spelled = _login_as_spelled(one) | _login_as_spelled(other)
    differ_in_zeros = len(spelled) == 2 and len(set(map(canonical, spelled))) == 1
    return not differ_in_zeros or _same_name(one, other)


@lru_cache(maxsize=1 << 14)
def _folders(who: Identity) -> set[str]:
    return {canonical(value) for value in who.values("folder", "hint")}


@lru_cache(maxsize=1 << 14)
def _aliases(who: Identity) -> set[str]:
    """What a TA or a hub might have named this person's folder."""
    mailboxes = {email.split("@")[0] for email in who.values("email", "login")}
    names = who.values(LMS_USER, *_REGISTERED) | mailboxes | _folders(who)
    return names | {_littlest_hub_account(name) for name in (*names, who.login) if name}


def _littlest_hub_account(name: str) -> str:
    """The Unix account that The Littlest JupyterHub makes for a user, and nbgrader takes as id."""
    account = f"jupyter-{name.lower()}"
    if len(account) < 26:
        return account
    return f"{account[:26]}-{hashlib.sha256(account.encode(errors='replace')).hexdigest()[:5]}"


def _exact_name(who: Identity) -> set[str]:
    names = who.name, *who.values("folder")
    return {unicodedata.normalize("NFC", name).casefold() for name in names} - {""}


def _loose_names(who: Identity) -> set[str]:
    """The name from each of its words on, also with the id that some Brightspace sites add."""
    names = [words(name) for name in (who.name, *who.values("folder"))]
    if who.name:
        names += [(*words(who.name), *words(value)) for value in who.values("login", "number")]
    names = [tuple(word.lstrip("0") for word in name) for name in names]
    return {"".join(name[n:] + name[:n]) for name in names for n in range(len(name))} - {""}


def _same_name(one: Identity, other: Identity) -> bool:
    """A number in a Moodle download may be a group's, and equal some participant's."""
    ours, theirs = set(words(one.name)), set(words(other.name))
    return ours <= theirs or theirs <= ours or slug(one.name) == slug(other.name)


def _compatible(one: Identity, other: Identity, ignored: str = "folder") -> bool:
    """Whether no kind of key that both have tells them apart."""
    shared = {kind for kind, _ in one.keys} & {kind for kind, _ in other.keys}
    agreeing = {kind for kind, _ in one.keys & other.keys}
    return shared - {ignored, "hint"} <= agreeing and _are_no_lookalikes(one, other)


def _compatible_and_listed(one: Identity, other: Identity) -> bool:
    """Wei Li may be a sheet's Li Wei. Without a sheet, they are two people."""
    return (_is_listed(one) or _is_listed(other)) and _compatible(one, other, ignored="")


def _is_listed(who: Identity) -> bool:
    """Whether more is known of this person than the name of a file or folder would tell."""
    return bool(who.last or who.values(*_REGISTERED))
