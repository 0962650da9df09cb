import sys

try:
    from analysis.rendering.hooks import pre_render
except ModuleNotFoundError:
    sys.exit(f"{sys.executable} lacks uplift-brief. Activate the environment that has it.")

pre_render()
