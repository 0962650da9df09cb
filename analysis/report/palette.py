"""The colours of every chart. Hues follow Okabe and Ito, which the colour-blind can tell apart."""

INK = "#14233c"
MUTED = "#5b6678"
GREY = "#98a2b0"
RULE = "#d9dee5"
PANEL = "#f2f5f8"
BLUE = "#0067a5"
SKY = "#3d9bd1"
AMBER = "#c77c00"
RED = "#c4480a"
GREEN = "#00835f"
PINK = "#b5578c"
VIOLET = "#6250a8"

POLICIES = {"list": BLUE, "everyone": AMBER, "nobody": MUTED}
MODELS = {
    "ensemble": BLUE,
    "ensemble_half": BLUE,
    "causal_forest": GREEN,
    "s_learner": SKY,
    "t_learner": PINK,
    "x_learner": VIOLET,
    "response": RED,
    "truth": INK,
}
