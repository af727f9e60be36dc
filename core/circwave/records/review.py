"""The doctor's own word on a scan. It never mixes with the model's."""

from dataclasses import dataclass, replace

from circwave.results import AMD, DME, NORMAL, OTHER, UNGRADABLE

NEOVASCULAR_AMD = "neovascular"

# In the order of their keys, 1 to 6.
VERDICTS = {
    NORMAL: "Normal",
    AMD: "Dry AMD",
    NEOVASCULAR_AMD: "Neovascular AMD",
    DME: "DME",
    OTHER: "Other finding",
    UNGRADABLE: "Ungradable",
}


@dataclass(frozen=True)
class Review:
    verdict: str | None = None  # a key of VERDICTS
    comment: str = ""
    key_bscans: tuple[int, ...] = ()

    @property
    def label(self) -> str | None:
        return None if self.verdict is None else VERDICTS[self.verdict]

    @property
    def short_label(self) -> str | None:
        return {NEOVASCULAR_AMD: "Wet AMD", OTHER: "Other"}.get(self.verdict or "", self.label)

    @property
    def diagnosis(self) -> str | None:
        """The verdict in the model's words, in which new vessels are a matter apart."""
        return AMD if self.verdict == NEOVASCULAR_AMD else self.verdict

    @property
    def neovascular(self) -> bool | None:
        return None if self.verdict is None else self.verdict == NEOVASCULAR_AMD

    def overrules(self, verdict: str) -> bool:
        """Whether it contradicts the model. A refusal or a clinic's own class says nothing else."""
        comparable = verdict in VERDICTS and verdict != UNGRADABLE
        return comparable and self.diagnosis not in (None, verdict)

    def marking(self, index: int, marked: bool) -> "Review":
        chosen = {*self.key_bscans} - {index} | ({index} if marked else set())
        return replace(self, key_bscans=tuple(sorted(chosen)))


def merged_comment(before: str, mine: str, stored: str) -> str:
    """My edit of `before`, keeping whatever another window has written since."""
    if stored in (before, mine, ""):
        return mine
    if before and stored.startswith(before):
        return mine + stored.removeprefix(before)
    return f"{mine}\n{stored}" if mine else stored
