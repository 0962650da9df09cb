-- Sizes a part's text to its box. PowerPoint cannot be asked, so heights are estimated.

local LEADING = 1.22
local LETTER, BOLD_LETTER = 0.48, 0.53 -- a generous mean width in Arial, in ems
local SPACE = 0.58

local function length(word)
  local capitals = select(2, word:gsub("[%u%d]", ""))
  local broad = select(2, word:gsub("[mwMW%%@]", ""))
  return pandoc.layout.real_length(word) + 0.28 * capitals + 0.6 * broad
end

local function height(inlines, size, width, letter)
  local room, lines, used = width / (size * letter), 0, math.huge
  for word in pandoc.utils.stringify(inlines):gmatch("[^ ]+") do
    local needed = length(word)
    if used + SPACE + needed > room then
      lines, used = lines + math.ceil(needed / room), needed % room
    else
      used = used + SPACE + needed
    end
  end
  return lines * size * LEADING
end

local function plain(inlines, box) return height(inlines, box.size, box.width, LETTER) end
local function bold(inlines, box) return height(inlines, box.size, box.width, BOLD_LETTER) end

local function panel(entries, box)
  local width, total = box.width - 2 * box.inset, 2 * box.inset - box.gap
  for _, entry in ipairs(entries) do
    total = total + box.gap + 2 + height(entry.term, box.term, width, BOLD_LETTER)
      + height(entry.text, box.size, width, LETTER)
  end
  return total
end

local function rows(entries, box)
  local total = 0
  for _, entry in ipairs(entries) do
    total = total + box.gap + math.max(
      height(entry.term, box.size, box.column - 12, BOLD_LETTER),
      height(entry.text, box.size, box.width - box.column, LETTER)
    )
  end
  return total
end

local HEIGHTS = { headline = bold, caution = bold, see = plain, footer = plain, panel = panel, rows = rows }

-- Gaps give way much faster than letters do.
local function shrunk(box, scale)
  local smaller = {}
  for key, size in pairs(box) do smaller[key] = size end
  smaller.size, smaller.term = box.size * scale, box.term and box.term * scale
  smaller.gap = box.gap and box.gap * math.max(scale ^ 6, 0.35)
  return smaller
end

return function(name, content, box)
  local fitted, percent = box, 100
  while HEIGHTS[name] and percent > 40 and HEIGHTS[name](content, fitted) > box.height do
    percent = percent - 1
    fitted = shrunk(box, percent / 100)
  end
  return fitted
end
