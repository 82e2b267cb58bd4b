"""What `check_objective` found."""

from dataclasses import dataclass, field

from gbcore.bridge.report import BAD, GOOD, NOTE, Finding, Report

UNCHECKED = "not all can be checked without `loss=`"


@dataclass(repr=False, eq=False)
class ObjectiveReport(Report):
    """What `check_objective` returns. Print it, or make it the last line of a cell."""

    #: How many scores a row has.
    n_scores: int
    #: The rule of the library's built-in softmax, or "diagonal" for any other kind of loss.
    library_rule: str
    #: Any of "layout", "weights", "gradient" and "negative-curvature".
    faults: set[str] = field(default_factory=set)
    #: Whether the gradient is that of `loss`, or by default that of cross-entropy.
    matches_loss: bool = False
    #: The rule that the callback's Hessian follows, or None.
    curvature: str | None = None
    _caveats: list[str] = field(default_factory=list)
    _findings: list[Finding] = field(default_factory=list)

    @property
    def is_library_rule(self) -> bool:
        """Whether the callback's curvature is that of the library."""
        return self.curvature == self.library_rule

    def fault(self, name: str, *words: str) -> None:
        self.faults.add(name)
        self.say(BAD, *words)

    def say(self, mark: str, *words: str) -> None:
        self._findings.append(Finding(mark, *words))

    def caveat(self, clause: str) -> None:
        """Qualify a verdict of no fault."""
        self._caveats.append(clause)

    def verdict(self) -> str:
        if not self.faults:
            but = ", and ".join(self._caveats)
            return f"No fault found, but {but}." if but else "No fault found in this objective."
        count = "1 fault" if len(self.faults) == 1 else f"{len(self.faults)} faults"
        return f"This objective has {count}: {', '.join(sorted(self.faults))}."

    def findings(self) -> list[Finding]:
        return sorted(self._findings, key=lambda finding: [BAD, NOTE, GOOD].index(finding.mark))
