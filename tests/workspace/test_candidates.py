from thrice.model.candidates import Candidate
from thrice.workspace.candidates import CandidateStore


def test_one_of_our_files_with_a_bad_byte_is_named_and_kept_as_it_is(repo):
    store = CandidateStore(repo.workspace)
    store.save(Candidate(cluster_id="abcd", why="café 日本語 X"))
    file = store.folder / "abcd.json"
    damaged = file.read_bytes().replace(b" X", b" \xe9")
    file.write_bytes(damaged)
    store = CandidateStore(repo.workspace)
    assert "abcd.json" in store.problems[0] and not store.by_id
    store.save(Candidate(cluster_id="abcd"))
    assert (store.folder / "abcd.damaged").read_bytes() == damaged
