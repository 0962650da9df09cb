-- Sizes a part's text to its box. PowerPoint cannot be asked, so heights are worked out here.

local LEADING = 1.22
local slack

-- Arial's widths from the space to the tilde, in hundredths of an em.
local REGULAR = {
  28, 28, 36, 56, 56, 89, 67, 20, 34, 34, 39, 59, 28, 34, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56,
  56, 56, 28, 28, 59, 59, 59, 56, 102, 67, 67, 73, 73, 67, 62, 78, 73, 28, 50, 67, 56, 84, 73, 78,
  67, 78, 73, 67, 62, 73, 67, 95, 67, 67, 62, 28, 28, 28, 47, 56, 34, 56, 56, 50, 56, 56, 28, 56,
  56, 23, 23, 50, 23, 84, 56, 56, 56, 56, 34, 50, 28, 56, 50, 73, 50, 50, 50, 34, 26, 34, 59,
}
local BOLD = {
  28, 34, 48, 56, 56, 89, 73, 24, 34, 34, 39, 59, 28, 34, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56,
  56, 56, 34, 34, 59, 59, 59, 62, 98, 73, 73, 73, 73, 67, 62, 78, 73, 28, 56, 73, 62, 84, 73, 78,
  67, 78, 73, 67, 62, 73, 67, 95, 67, 67, 62, 34, 28, 34, 59, 56, 34, 56, 62, 56, 62, 56, 34, 62,
  62, 28, 28, 56, 28, 89, 62, 62, 62, 62, 39, 56, 34, 62, 56, 78, 56, 56, 50, 39, 28, 39, 59,
}

local function ems(word, widths)
  local total = 0
  for _, code in utf8.codes(word) do
    local ascii = code >= 0xE000 and code < 0xE080 and code - 0xE000 or code -- see plain-text.lua
    total = total + (widths[ascii - 31] or (code < 0x2E80 and 70 or 100))
  end
  return total / 100
end

local function height(inlines, size, width, widths)
  local room, space, lines, used = width / size / slack, ems(" ", widths), 0, math.huge
  for word in pandoc.utils.stringify(inlines):gmatch("[^ ]+") do
    local needed = ems(word, widths)
    if used + space + needed > room then
      lines, used = lines + math.ceil(needed / room), needed % room
    else
      used = used + space + needed
    end
  end
  return lines * size * LEADING
end

local function plain(inlines, box) return height(inlines, box.size, box.width, REGULAR) end
local function bold(inlines, box) return height(inlines, box.size, box.width, BOLD) end

local function panel(entries, box)
  local width, total = box.width - 2 * box.inset, 2 * box.inset - box.gap
  for _, entry in ipairs(entries) do
    total = total + box.gap + 2 + height(entry.term, box.term, width, BOLD)
      + height(entry.text, box.size, width, REGULAR)
  end
  return total
end

local function rows(entries, box)
  local total = 0
  for _, entry in ipairs(entries) do
    total = total + box.gap + math.max(
      height(entry.term, box.size, box.column - 12, BOLD),
      height(entry.text, box.size, box.width - box.column, REGULAR)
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

return function(name, content, box, typeface)
  slack = typeface == "DejaVu Sans" and 1.2 or 1.02 -- the last resort is much wider than Arial
  local fitted, percent = box, 100
  while HEIGHTS[name] and percent > 40 and HEIGHTS[name](content, fitted) > box.height do
    percent = percent - 1
    fitted = shrunk(box, percent / 100)
  end
  return fitted
end
