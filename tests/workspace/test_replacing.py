from concurrent.futures import ThreadPoolExecutor

from autograder.workspace.files import replace_file


def test_threads_may_replace_one_file_at_once(tmp_path):
    path, contents = tmp_path / "cache", [bytes([number]) * 10_000 for number in range(200)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda content: replace_file(path, content), contents))
    assert path.read_bytes() in contents
    assert list(tmp_path.iterdir()) == [path]
