"""What kstep answers with: a run with its half-steps, and the result of a check."""

from __future__ import annotations

import html
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ._columns import Array
from ._errors import InputError, KstepError

_MOST_SHOWN_CLUSTERS = 12
_MOST_SHOWN_COLUMNS = 8
_FRAME_STYLE = "width: 100%; max-width: 880px; height: 560px; border: 1px solid #b8bec8; border-radius: 6px"


class Fields(dict[str, Any]):
    """An object of kstep's JSON. Its fields are both items and attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no field {name!r}. There are: {', '.join(self)}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


def parse_json(text: bytes) -> Fields:
    fields: Fields = json.loads(text, object_hook=Fields)
    return fields


class _Report:
    """Gives each field of `json` as an attribute."""

    json: Fields

    def __getattr__(self, name: str) -> Any:
        fields = self.__dict__.get("json", {})  # there are none yet while it is unpickled
        if name not in fields:
            raise AttributeError(
                f"this {type(self).__name__} has no {name!r}. Its fields are: {', '.join(fields)}"
            )
        return fields[name]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.json})


class Step:
    """Half an iteration. Its arrays are in the data's units, and are read-only because steps share them."""

    def __init__(self, line: Fields, parameters: Array) -> None:
        def array(name: str) -> Array:
            first, shape = line[name].first, line[name].shape
            return parameters[first : first + np.prod(shape)].reshape(shape)

        self.iteration: int = line.iteration
        self.stage: str = line.stage  # "kmeans" or "em"
        self.phase: str = line.phase  # "start", "assign", "update", "expect", "maximize" or "edit"
        self.objective: float | None = line.get("objective")
        self.edit: str | None = line.get("edit")  # what was changed, in words
        self.ids: list[int] = line.ids  # the clusters' numbers, in which an edit can leave gaps
        self.sizes: Array | None = np.array(line.sizes) if "sizes" in line else None
        self.means: Array = array("means")
        self.weights: Array | None = array("weights") if "weights" in line else None
        self._covariances = array("covariances") if "covariances" in line else None

    @property
    def covariances(self) -> Array | None:
        """k × d × d. Diagonal ones are kept as k × d, and are spread out only here."""
        if self._covariances is None or self._covariances.ndim == 3:
            return self._covariances
        matrices: Array = self._covariances[:, :, None] * np.eye(self._covariances.shape[1])
        return matrices

    def __repr__(self) -> str:
        objective = "" if self.objective is None else f", objective {self.objective:.7g}"
        return f"<Step: {self.stage}, iteration {self.iteration}, {self.phase}{objective}>"


class Run(_Report):
    """A fit. The other fields of kstep's result JSON, such as `inertia` and `converged`, are attributes too."""

    def __init__(
        self, folder: Path, notes: Sequence[str] = (), draw: Callable[[Run], str] | None = None
    ) -> None:
        """Reads the folder that `kstep fit --run-out` writes. `draw` makes the run's web page."""
        self._draw = draw
        self._page: str | None = None
        self.json = parse_json((folder / "result.json").read_bytes())
        self.notes = list(notes)
        self.labels: Array = np.load(folder / "labels.npy")  # one for each row, and -1 where it was skipped
        self.selection: Array = np.load(
            folder / "selected.npy"
        )  # the numbers of the rows selected in a window
        self.means: Array = np.array(self.json.means, float)
        self.initial_means: Array = np.array(self.json.initial_means, float)
        self.sizes: Array = np.array(self.json.sizes)
        is_mixture = "weights" in self.json
        self.weights: Array | None = np.array(self.json.weights, float) if is_mixture else None
        self.covariances: Array | None = np.array(self.json.covariances, float) if is_mixture else None
        self.findings: list[Fields] = self.json.findings
        parameters = np.load(folder / "parameters.npy")
        parameters.flags.writeable = False
        lines = (folder / "steps.jsonl").read_bytes().splitlines()
        self.steps = [Step(parse_json(line), parameters) for line in lines]

    def _headline(self) -> str:
        fields = self.json
        is_mixture = self.weights is not None
        model = "Gaussian mixture" if is_mixture else "k-means"
        ending = "converged" if fields.converged else f"stopped ({fields.stop_reason})"
        score = (
            f"log-likelihood {fields.log_likelihood:.7g}" if is_mixture else f"inertia {fields.inertia:.7g}"
        )
        shape = f"{fields.rows:,} × {len(fields.columns):,}"
        return f"{model} with k = {len(self.means)} on {shape}, {ending} at iteration {fields.iterations}, {score}"

    def __repr__(self) -> str:
        return f"<Run: {self._headline()}>"

    def to_html(self) -> str:
        """A web page that steps through the run, as `kstep render -o run.html` writes it."""
        if self._draw is None:
            raise InputError("it was read from a folder, which does not hold its data.")
        if self._page is None:
            self._page = self._draw(self)
        return self._page

    def _repr_html_(self) -> str:
        try:
            # A frame keeps the player's keys, styles and names apart from the notebook's and from other players'.
            shown = (
                f'<iframe title="The run, step by step" sandbox="allow-scripts" allow="fullscreen" '
                f'style="{_FRAME_STYLE}" srcdoc="{html.escape(self.to_html())}"></iframe>'
            )
        except (KstepError, OSError) as error:
            shown = f"{self._table()}<p>The run cannot be drawn: {html.escape(str(error))}</p>"
        findings = [f"<li>{html.escape(f'{each.message} {each.remedy}')}</li>" for each in self.findings]
        listed = f"<ul>{''.join(findings)}</ul>" if findings else ""
        # The classes keep Jupyter from typesetting the text between two dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(self._headline())}</p>{shown}{listed}</div>'

    def _table(self) -> str:
        def row(tag: str, cells: Sequence[object]) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

        k, columns = len(self.means), self.json.columns
        more = ["…"] if len(columns) > _MOST_SHOWN_COLUMNS else []
        ids, names = self.json.get("ids", range(k)), self.json.get("cluster_names", [""] * k)
        rows = [row("th", ["cluster", "rows", *columns[:_MOST_SHOWN_COLUMNS], *more])]
        for c, mean in enumerate(self.means[:_MOST_SHOWN_CLUSTERS, :_MOST_SHOWN_COLUMNS]):
            rows.append(
                row(
                    "td",
                    [
                        f"{ids[c]} {names[c]}".strip(),
                        f"{self.sizes[c]:,}",
                        *(f"{x:.5g}" for x in mean),
                        *more,
                    ],
                )
            )
        if k > _MOST_SHOWN_CLUSTERS:
            rows.append(row("td", ["…"]))
        return f"<table>{''.join(rows)}</table>"


class CheckResult(_Report):
    """The check of a trace. The other fields of its JSON, such as `conventions`, are attributes too."""

    def __init__(self, fields: Fields) -> None:
        self.json = fields
        self.verdict: str = fields.verdict  # "agrees" or "differs"
        self.summary: str = fields.summary
        self.first_fault: Fields | None = fields.first_fault
        self.steps: list[Fields] = fields.steps

    def __bool__(self) -> bool:
        """Whether every step is right, so that a test can say `assert kstep.check(...)`."""
        return self.first_fault is None

    def __repr__(self) -> str:
        remedy = f". {self.first_fault.remedy}" if self.first_fault else ""
        return f"<CheckResult: {self.summary}{remedy}>"
