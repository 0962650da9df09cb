-- Lays each slide's parts out in the boxes of layout.json, the same in every format.

local parts = require("parts")
local fitting = require("fitting")
local writer = require(({ revealjs = "revealjs", typst = "typst", pptx = "pptx" })[FORMAT])

local file = assert(io.open(quarto.utils.resolve_path("layout.json")))
local layout = quarto.json.decode(file:read("a"))
file:close()

function Pandoc(document)
  local blocks = pandoc.Blocks({})
  for _, slide in ipairs(parts.slides(document.blocks)) do
    slide.scale = fitting.scales(slide, layout)
    blocks:extend(writer(slide, layout))
  end
  document.blocks = blocks
  return document
end
