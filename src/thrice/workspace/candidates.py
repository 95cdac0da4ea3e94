"""Candidate files, ours and Zeref's. They are updated and marked, never deleted."""

import re
from pathlib import Path
from typing import Any

import msgspec

from thrice.errors import UserError
from thrice.model.candidates import CANDIDATE_VERSION, Candidate
from thrice.model.events import event_id
from thrice.text import one_line
from thrice.times import to_stamp
from thrice.workspace.files import read_text, write_atomic
from thrice.workspace.jsonlines import parse_json
from thrice.workspace.paths import CANDIDATES, Workspace

_SAFE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")


class CandidateStore:
    """All candidates, read once. Hold the workspace lock from reading to saving."""

    def __init__(self, workspace: Workspace) -> None:
        self.folder = workspace.private(CANDIDATES)
        self.by_id: dict[str, Candidate] = {}
        self.problems: list[str] = []
        self._files: dict[str, Path] = {}
        self._stored: dict[str, dict[str, Any]] = {}
        for path in sorted(self.folder.glob("*.[jJ][sS][oO][nN]")):
            try:
                self._load(path)
            except (ValueError, OSError, UserError) as error:
                self.problems.append(f"{workspace.display(path)} was skipped: {one_line(str(error))}")

    def ranked(self) -> list[Candidate]:
        return sorted(self.by_id.values(), key=lambda item: (not item.rank, item.rank, item.cluster_id))

    def find(self, reference: str) -> Candidate:
        """The candidate with this id, unique id prefix or suggested name."""
        if reference in self.by_id:
            return self.by_id[reference]
        matches = [
            candidate
            for candidate in self.ranked()
            if reference == candidate.suggested_skill_name
            or (len(reference) >= 4 and candidate.cluster_id.startswith(reference))
        ]
        if len(matches) != 1:
            problem = "Several candidates match" if matches else "No candidate matches"
            raise UserError(f"{problem} {reference!r}.", hint="Run `thrice candidates --all` for their ids.")
        return matches[0]

    def save(self, *candidates: Candidate) -> None:
        """Writes those that changed. Keys that we do not know are kept."""
        for candidate in candidates:
            key = candidate.cluster_id
            self.by_id[key] = candidate
            values = self._stored.get(key, {}) | msgspec.to_builtins(candidate)
            if values != self._stored.get(key):
                text = msgspec.json.format(msgspec.json.encode(values), indent=1)
                write_atomic(self._file_for(key), text + b"\n")
                self._stored[key] = values

    def _file_for(self, key: str) -> Path:
        if key not in self._files:
            self._files[key] = self.folder / f"{key}.json"
            if self._files[key].exists():  # it could not be read, but the person may want to repair it
                self._files[key].replace(self.folder / f"{key}.damaged")
        return self._files[key]

    def _load(self, path: Path) -> None:
        stored = parse_json(read_text(path).encode())
        if not isinstance(stored, dict):
            raise ValueError("it does not hold a JSON object")
        stored = {key.lower(): value for key, value in stored.items()}
        version = stored.get("schema_version")
        if "plan" in stored and isinstance(version, int) and version > CANDIDATE_VERSION:
            raise UserError(f"A newer thrice wrote it (format {version}).", hint="Upgrade thrice.")
        if "plan" in stored:
            path.read_bytes().decode()  # ours is UTF-8: saving a guess would garble it
        else:
            stored |= _from_zeref(stored)
        key = str(stored.get("cluster_id") or path.stem)
        # An id becomes a file name and a commit trailer, so only plain ones are taken as they are.
        key = key if _SAFE_ID.fullmatch(key) else event_id(key)[:12]
        self.by_id[key] = msgspec.convert(stored | {"cluster_id": key}, Candidate, strict=False)
        self._files[key] = path
        self._stored[key] = stored


def _from_zeref(stored: dict[str, Any]) -> dict[str, Any]:
    listed = stored.get("members")
    if not isinstance(listed, list) or not all(isinstance(member, dict) for member in listed):
        raise ValueError("`members` is not a list of events")
    members = []
    for member in listed:
        member = {key.lower(): value for key, value in member.items()}
        ts = to_stamp(member.get("ts"))
        if ts is None:
            raise ValueError(f"a member's `ts` is not a time: {member.get('ts')!r}")
        texts = {key: str(member.get(key) or "") for key in ("event_hash", "payload_summary")}
        members.append(member | texts | {"ts": ts})
    times = sorted(member["ts"] for member in members) or [""]
    texts = {key: str(stored.get(key) or "") for key in ("verb", "subject", "suggested_skill_name")}
    return texts | {
        "members": members,
        "size": stored.get("size") or len(members),
        "score": stored.get("score") or 0.0,
        "qualifiers_top": stored.get("qualifiers_top") or [],
        "detected_at": to_stamp(stored.get("detected_at")) or times[-1],
        "rejected_at": to_stamp(stored.get("rejected_at")),
        "first_seen": times[0],
        "last_seen": times[-1],
    }
