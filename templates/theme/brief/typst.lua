-- A slide as Typst. typst-show.typ gives each part its look.

local function raw(text) return pandoc.RawInline("typst", text) end

local function content(inlines)
  return pandoc.Inlines({ raw("[") }) .. inlines .. { raw("],") }
end

local function part(name, slide, box)
  local sizes = {}
  for key, size in pairs(box) do sizes[#sizes + 1] = ("%s: %gpt"):format(key, size) end
  table.sort(sizes)
  local call = pandoc.Inlines({
    raw(("#part(%s-part, (%s), %g, "):format(name, table.concat(sizes, ", "), slide.scale[name] or 1)),
  })
  if box.term then
    for _, entry in ipairs(slide[name]) do call:extend(content(entry.term) .. content(entry.text)) end
  else
    call:extend(content(slide[name]))
  end
  return pandoc.Plain(call .. { raw(")") })
end

return function(slide, layout)
  local blocks = pandoc.Blocks({})
  if pandoc.utils.stringify(slide.number) ~= "1" then
    blocks:insert(pandoc.RawBlock("typst", "#pagebreak()"))
  end
  for _, name in ipairs({ "kicker", "headline", "see", "chart", "rows", "panel", "caution", "footer", "number" }) do
    if slide[name] then blocks:insert(part(name, slide, layout[name])) end
  end
  return blocks
end
