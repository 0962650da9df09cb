-- A slide as HTML. slides.css gives each part its look.

local function attributes(part)
  local sizes = {}
  for key, size in pairs(part.box) do sizes[#sizes + 1] = ("--%s:%.2fpx"):format(key, size) end
  table.sort(sizes)
  return { class = ("part %s-part"):format(part.name), style = table.concat(sizes, ";") }
end

local function definitions(entries)
  return pandoc.DefinitionList(entries:map(function(entry)
    return { entry.term, { { pandoc.Plain(entry.text) } } }
  end))
end

return function(parts, notes, number)
  local blocks = parts:map(function(part)
    if part.name == "headline" then
      return pandoc.Header(2, { pandoc.Span(part.content, attributes(part)) }, { id = "slide-" .. number })
    end
    return pandoc.Div({ part.box.gap and definitions(part.content) or pandoc.Plain(part.content) }, attributes(part))
  end)
  return blocks .. { pandoc.Div(notes, { class = "notes" }) }
end
