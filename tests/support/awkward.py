"""Invented data whose names would be markup, mathematics or formulas if they were let."""

CONSTRAINTS = ["<script>window.hit=1</script>", r"$\frac{$_%#&^~", "=SUM(A1)"]
INPUTS = ["_<b>ʃə</b>", "=1+$x$"]
FORMS = ["=ŋ$a$", "[<img src=x onerror=hit=1>", "*ɬ\\--'"]
TABLE = "\n".join(
    "\t".join(row)
    for row in [
        ["input", "overt", "frequency", *CONSTRAINTS],
        [INPUTS[0], FORMS[0], "1", "", "1", ""],
        ["", FORMS[1], "", "1", "", ""],
        [INPUTS[1], FORMS[2], "1", "", "", "3"],
        ["", FORMS[0], "", "", "2", ""],
    ]
)
