-- A slide as HTML. slides.css gives each part its look.

local function style(box, scale)
  local css = ("left:%gpx;top:%gpx;width:%gpx;height:%gpx;"):format(box.x, box.y, box.width, box.height)
  for _, key in ipairs({ "size", "term", "gap", "inset" }) do
    local scaled = key == "size" or key == "gap" or (key == "term" and box.inset)
    if box[key] then css = css .. ("--%s:%gpx;"):format(key, box[key] * (scaled and scale or 1)) end
  end
  return css
end

local function definitions(entries)
  return pandoc.DefinitionList(entries:map(function(entry)
    return { entry.term, { { pandoc.Plain(entry.text) } } }
  end))
end

return function(slide, layout)
  local heading = pandoc.Span(slide.headline, {
    class = "part headline", style = style(layout.headline, slide.scale.headline),
  })
  local blocks = pandoc.Blocks({
    pandoc.Header(2, { heading }, { id = "slide-" .. pandoc.utils.stringify(slide.number) }),
  })
  for _, name in ipairs({ "kicker", "see", "chart", "rows", "panel", "caution", "footer", "number" }) do
    if slide[name] then
      local content = layout[name].term and definitions(slide[name]) or pandoc.Plain(slide[name])
      -- Reveal has its own use for the class `footer`.
      local class = "part " .. (name == "footer" and "small-print" or name)
      blocks:insert(pandoc.Div({ content }, { class = class, style = style(layout[name], slide.scale[name]) }))
    end
  end
  blocks:insert(pandoc.Div(slide.notes or {}, { class = "notes" }))
  return blocks
end
