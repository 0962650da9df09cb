-- A slide as Typst. typst-show.typ gives each part its look.

local function raw(text) return pandoc.RawInline("typst", text) end

local function argument(inlines)
  return pandoc.Inlines({ raw("[") }) .. inlines .. { raw("],") }
end

local function call(part)
  local sizes = {}
  for key, size in pairs(part.box) do sizes[#sizes + 1] = ("%s: %.2fpt"):format(key, size) end
  table.sort(sizes)
  local code = pandoc.Inlines({ raw(("#part(%s-part, (%s), "):format(part.name, table.concat(sizes, ", "))) })
  if part.box.gap then
    for _, entry in ipairs(part.content) do code:extend(argument(entry.term) .. argument(entry.text)) end
  else
    code:extend(argument(part.content))
  end
  return pandoc.Plain(code .. { raw(")") })
end

return function(parts, _, number)
  local blocks = parts:map(call)
  if number > 1 then blocks:insert(1, pandoc.RawBlock("typst", "#pagebreak()")) end
  return blocks
end
