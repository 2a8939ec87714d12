"""What is on the page."""

from typing import Any

from shiny import ui

from phonolearn.examples import EXAMPLES
from phonolearn.gui.fields import fields
from phonolearn.io.options import FRAMEWORKS, ReadOptions
from phonolearn.learners.catalogue import LEARNERS
from phonolearn.learners.settings import Settings
from phonolearn.results.html import part
from phonolearn.results.pictures import KINDS
from phonolearn.theories.built_in import BUILT_IN

READING = {name: None for name in vars(ReadOptions()) if name != "theory"}
PASTED = "pasted.tsv"
_STYLE = """
.bslib-sidebar-layout > .sidebar > .sidebar-content { padding-top: 1rem !important; }
.sidebar .control-label { font-weight: 600; font-size: 0.9em; margin-bottom: 0.1em; }
.sidebar :is(.shiny-input-container, .shiny-file-input-progress) { margin-bottom: 0.4rem; }
.pair { display: flex; gap: 0.6rem; align-items: end; flex-wrap: wrap; margin-bottom: 0.5rem; }
.pair .shiny-input-container { margin-bottom: 0; }
.sidebar .pair > * { flex: 1; min-width: 0; }
.tab-content { padding-top: 0.8rem; }
.nav-underline { border-bottom: 1px solid #dfe3e8; }
#paste { font-family: monospace; white-space: pre; tab-size: 14; }
#source .radio-inline { margin-right: 0.7rem; font-size: 0.9em; }
#source .shiny-options-group { column-gap: 0; }
.btn { --bs-btn-padding-y: 0.4rem; --bs-btn-padding-x: 1rem; }
.sidebar .accordion { margin-top: 0.8rem; }
#new_files_progress { display: none; }
#command { margin-bottom: 0.3em; }
progress { width: 100%; }
"""
_COPY = """navigator.clipboard.writeText(document.getElementById('command').textContent)
.then(() => this.textContent = 'Copied')"""


def page() -> ui.Tag:
    cells = "input\tovert\tfrequency\tMax\tNoCoda\npat\tpa\t1\t1\n\tpat\t\t\t1"
    label = "Copy cells from a spreadsheet, headings and all, and paste them here"
    paste = ui.input_text_area(
        "paste", label, placeholder=cells, rows=7, width="100%", spellcheck="false"
    )
    tabs = ui.navset_underline(
        ui.nav_panel(
            "Data",
            ui.panel_conditional("input.source == 'Paste'", paste),
            ui.output_ui("findings"),
        ),
        _result_tab("Grammar", ui.output_ui("grammar")),
        _result_tab("Learning", ui.output_ui("learning")),
        _result_tab("Words", ui.output_ui("words")),
        _result_tab(
            "Tableaux",
            ui.input_text("tableau_of", None, placeholder="An input; blank for the first few"),
            ui.output_ui("tableaux"),
        ),
        _result_tab(
            "New words",
            _row(
                ui.input_text_area("new_words", "Inputs, one to a line", rows=3),
                ui.input_action_button("predict", "Predict", class_="btn-primary"),
                ui.input_file("new_files", "Or files of new words or tableaux", multiple=True),
            ),
            ui.output_ui("predictions"),
        ),
        ui.nav_panel("One update", _one_update()),
        _result_tab("Save", _save()),
        id="tab",
    )
    return ui.page_sidebar(
        _sidebar(),
        ui.head_content(ui.HTML(part("style")), ui.tags.style(_STYLE)),
        ui.div(ui.output_ui("status"), tabs, class_="phonolearn"),
        window_title="phonolearn",
        lang="en",
    )


def _row(*children: Any) -> ui.Tag:
    return ui.div(*children, class_="pair")


def _result_tab(title: str, *children: Any) -> Any:
    return ui.nav_panel(
        title,
        ui.panel_conditional("!output.has_result", ui.p("Press Learn first.", class_="aside")),
        ui.panel_conditional("output.has_result", *children),
    )


def _sidebar() -> ui.Sidebar:
    theories = {"": "as the files say"} | {name: name for name in (*BUILT_IN, *FRAMEWORKS)}
    return ui.sidebar(
        ui.h4("phonolearn", class_="fw-bold m-0"),
        ui.input_radio_buttons("source", "Data", ["Example", "Upload", "Paste"], inline=True),
        ui.panel_conditional(
            "input.source == 'Example'",
            ui.input_select("example", None, list(EXAMPLES)),
            ui.div(ui.output_text("about_example"), class_="small text-secondary"),
        ),
        ui.panel_conditional(
            "input.source == 'Upload'",
            ui.input_file("files", None, multiple=True, placeholder="All files at once"),
        ),
        ui.input_select("theory", "Theory", theories),
        ui.input_select("learner", "Learner", list(LEARNERS)),
        _row(*fields(Settings, {"runs": 1, "seed": "random"})),
        _row(
            ui.input_action_button("learn", "Learn", class_="btn-primary"),
            ui.input_action_button("cancel", "Cancel", disabled=True),
        ),
        ui.output_ui("run_choice"),
        ui.accordion(
            ui.accordion_panel(
                "Learner's settings",
                ui.output_ui("learner_variants"),
                ui.output_ui("learner_fields"),
                ui.output_ui("test_field"),
            ),
            ui.accordion_panel("Reading options", *fields(ReadOptions, READING)),
            open=False,
        ),
        width=310,
        gap="0.5rem",
        open="always",
    )


def _one_update() -> ui.Tag:
    return ui.div(
        _row(
            ui.input_select("step_word", "Word", [], width="280px"),
            ui.input_numeric("step_samples", "Samples", 50, min=1, width="100px"),
            ui.input_numeric("step_rate", "Rate", 0.25, min=0, max=1, step=0.05, width="100px"),
            ui.input_action_button("hear", "Hear it", class_="btn-primary"),
            ui.input_action_button("restart", "Start again"),
        ),
        ui.output_ui("update"),
    )


def _save() -> ui.Tag:
    return ui.div(
        _row(
            ui.download_button("report", "Report (HTML)", class_="btn-primary"),
            ui.download_button("everything", "Result and tables (ZIP)"),
            ui.output_ui("latex_button"),
        ),
        ui.h3("A picture for a paper"),
        _row(
            ui.input_select("kind", None, KINDS, width="400px"),
            ui.input_select("format", None, ["pdf", "png", "svg"], width="90px"),
            ui.download_button("picture", "Download"),
        ),
        ui.h3("The same from a terminal"),
        ui.tags.button("Copy the command", class_="btn btn-default mb-2", onclick=_COPY),
        ui.output_ui("rerun"),
    )
