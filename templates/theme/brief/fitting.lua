-- Shrinks text that would overflow its box. PowerPoint cannot be asked, so sizes are estimated.

local LEADING = 1.22
local LETTER, BOLD_LETTER = 0.5, 0.55 -- a generous mean width in Arial, in ems

local function length(word)
  local capitals = select(2, word:gsub("[%u%d]", ""))
  local broad = select(2, word:gsub("[mwMW]", ""))
  return pandoc.layout.real_length(word) + 0.25 * capitals + 0.4 * broad
end

local function height(inlines, size, width, letter)
  local room, lines, used = width / (size * letter), 0, math.huge
  for word in pandoc.utils.stringify(inlines):gmatch("[^ ]+") do
    local needed = length(word)
    if used + 0.55 + needed > room then
      lines, used = lines + math.ceil(needed / room), needed % room
    else
      used = used + 0.55 + needed
    end
  end
  return lines * size * LEADING
end

local function plain(letter)
  return function(inlines, box, scale) return height(inlines, box.size * scale, box.width, letter) end
end

local function panel(entries, box, scale)
  local width, total = box.width - 2 * box.inset, 2 * box.inset - box.gap * scale
  for _, entry in ipairs(entries) do
    total = total + box.gap * scale + 2 + height(entry.term, box.term * scale, width, BOLD_LETTER)
      + height(entry.text, box.size * scale, width, LETTER)
  end
  return total
end

local function rows(entries, box, scale)
  local size, total = box.size * scale, 0
  for _, entry in ipairs(entries) do
    total = total + box.gap * scale + math.max(
      height(entry.term, size, box.term - 12, BOLD_LETTER),
      height(entry.text, size, box.width - box.term, LETTER)
    )
  end
  return total
end

local HEIGHTS = {
  headline = plain(BOLD_LETTER), kicker = plain(BOLD_LETTER), caution = plain(BOLD_LETTER),
  see = plain(LETTER), footer = plain(LETTER), number = plain(LETTER),
  panel = panel, rows = rows,
}

local function scales(slide, layout)
  local found = {}
  for name, measure in pairs(HEIGHTS) do
    local box, percent = layout[name], 100
    while slide[name] and percent > 40 and measure(slide[name], box, percent / 100) > box.height do
      percent = percent - 2
    end
    found[name] = percent / 100
  end
  return found
end

return { scales = scales }
