"""What the notebooks share: opening an output folder, and the look of the plots."""

import json
import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import duckdb
import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.font_manager import fontManager
from matplotlib.ticker import MaxNLocator, PercentFormatter

FORMAT_VERSION = 1
DEMO = Path(__file__).resolve().parent.parent / "threadmill-demo"
VIEWS = Path(__file__).resolve().parent.parent / "internal/output/table/views.sql"
# The columns that the views need and that folders of the first release lack.
LATER_COLUMNS = {
    "posts": "NULL::TEXT AS markdown, NULL::BIGINT AS score, NULL::BOOL AS is_accepted",
    "threads": "NULL::TEXT AS base_path, NULL::TEXT AS license, NULL::BOOL AS opt_out, NULL::TEXT AS fingerprint",
    "sites": "NULL::TEXT AS kind, NULL::DOUBLE AS quality",
}
TABLES = (
    "posts",
    "threads",
    "boards",
    "flips",
    "pages",
    "links",
    "sites",
    "metrics",
    "errors",
)

MAIN, WARN, GREY, PALE = "#0f766e", "#d97706", "#8a9491", "#d5dad7"

# Matplotlib's own font lacks East Asian scripts, so these follow it where installed.
FALLBACK_FONTS = (
    "Noto Sans CJK JP",
    "Arial Unicode MS",
    "Hiragino Sans",
    "Microsoft YaHei",
    "Malgun Gothic",
)

plt.rcParams.update(
    {
        "figure.constrained_layout.use": True,
        "font.family": [
            "DejaVu Sans",
            *(name for name in FALLBACK_FONTS if name in fontManager.get_font_names()),
        ],
        "figure.dpi": 100,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titleweight": "bold",
        "axes.titlesize": 11,
        "legend.frameon": False,
        "text.parse_math": False,  # a name may have dollar signs
    }
)
plt.rc(
    "axes",
    prop_cycle=f"cycler(color={[MAIN, WARN, '#3b6fd4', '#b5447e', '#6b4fbb', '#5c6664', '#8f9a1d', '#22b3c9']})",
)
# Names come in every script, and no font has all of them.
warnings.filterwarnings("ignore", message="Glyph .* missing from")


class Output:
    """An output folder, with a DuckDB view of each table, `documents` and `qa`."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = Path(
            folder or os.environ.get("THREADMILL_OUT") or DEMO
        ).expanduser()
        manifest = self.folder / "manifest.json"
        if not manifest.exists():
            raise FileNotFoundError(
                f"{self.folder} is no Threadmill output folder. Set FOLDER in the first cell, "
                "or run `go run ./cmd/batch demo` at the top of the repository."
            )
        self.manifest = json.loads(manifest.read_text(encoding="utf-8"))
        if self.manifest["format_version"] > FORMAT_VERSION:
            raise ValueError(
                f"{self.folder} was written by a newer Threadmill: use that release's notebooks."
            )
        self.db = duckdb.connect()
        for table in TABLES:
            rows = self.db.read_parquet(str(self.folder / table / "*.parquet"))
            if table in LATER_COLUMNS:
                rows = rows.query(
                    f"stored_{table}",
                    f"FROM stored_{table} UNION ALL BY NAME (SELECT {LATER_COLUMNS[table]} LIMIT 0)",
                )
            rows.create_view(table)
        self.db.execute(VIEWS.read_text(encoding="utf-8"))

    def query(self, sql: str, *parameters: object) -> pd.DataFrame:
        return self.db.execute(sql, parameters).df()


def panels(*titles: str, height: float = 3.4) -> list[Axes]:
    """Start a figure with one titled plot for each title, side by side."""
    figure = plt.figure(figsize=(11, height))
    return [
        figure.add_subplot(1, len(titles), i + 1, title=title)
        for i, title in enumerate(titles)
    ]


def has_rows(
    rows: pd.DataFrame, *axes: Axes, otherwise: str = "Nothing to show in this folder"
) -> bool:
    """Report whether there is something to plot. If not, say so in the plots."""
    for ax in axes if rows.empty else ():
        ax.text(0.5, 0.5, otherwise, ha="center", color=GREY, transform=ax.transAxes)
        ax.set_axis_off()
    return not rows.empty


def shorten(names: pd.Series | pd.Index, width: int = 32) -> list[str]:
    return [
        name if len(name) <= width else name[: width - 1] + "…"
        for name in map(str, names)
    ]


def bars(
    ax: Axes,
    names: pd.Series,
    values: pd.Series,
    share: bool = False,
    colors: Sequence[str] = (MAIN,),
) -> None:
    """Draw labelled horizontal bars, the first at the top."""
    places = range(len(names))
    drawn = ax.barh(places, values, color=colors)
    ax.bar_label(drawn, fmt="{:.1%}" if share else "{:,.0f}", padding=3, fontsize=9)
    ax.set_yticks(places, shorten(names))
    ax.set_ylim(max(len(names), 2) - 0.4, -0.6)  # or a lone bar would fill the plot
    if share:
        ax.set(xlim=(0, 1.18), xticks=[0, 0.25, 0.5, 0.75, 1])
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    else:
        ax.margins(x=0.15)
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
