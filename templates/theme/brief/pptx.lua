-- A slide for PowerPoint. Text goes into the placeholders of reference.pptx, which hold its look.

local EMU = 12700
local PLACEHOLDERS = { kicker = 20, see = 21, panel = 2, caution = 23, footer = 24 }

local function escape(text)
  return (text:gsub("[&<>]", { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" }))
end

local function colour(name) return ('<a:solidFill><a:schemeClr val="%s"/></a:solidFill>'):format(name) end

local function run(inlines, size, bold, fill)
  return ('<a:r><a:rPr lang="en-US" sz="%d"%s>%s</a:rPr><a:t>%s</a:t></a:r>'):format(
    math.floor(size * 100), bold and ' b="1"' or "", fill and colour(fill) or "",
    escape(pandoc.utils.stringify(inlines))
  )
end

local function paragraph(runs, before)
  return ('<a:p><a:pPr><a:spcBef><a:spcPts val="%d"/></a:spcBef></a:pPr>%s</a:p>'):format(
    math.floor((before or 0) * 100), runs
  )
end

local function placeholder(name, paragraphs)
  return ([[<p:sp><p:nvSpPr><p:cNvPr id="%d" name="%s"/><p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>
    <p:nvPr><p:ph %s idx="%d"/></p:nvPr></p:nvSpPr><p:spPr/>
    <p:txBody><a:bodyPr/><a:lstStyle/>%s</p:txBody></p:sp>]]
  ):format(100 + PLACEHOLDERS[name], name, name == "panel" and "" or 'type="body"', PLACEHOLDERS[name], paragraphs)
end

local function panel(entries, box, scale)
  return placeholder("panel", table.concat(entries:map(function(entry, place)
    return paragraph(run(entry.term, box.term * scale, true, "bg1"), place > 1 and box.gap * scale or 0)
      .. paragraph(run(entry.text, box.size * scale), 2)
  end)))
end

local function cell(runs, padding)
  return ([[<a:tc><a:txBody><a:bodyPr/><a:lstStyle/>%s</a:txBody>
    <a:tcPr marL="0" marR="76200" marT="%d" marB="%d"><a:lnL w="0"><a:noFill/></a:lnL>
    <a:lnR w="0"><a:noFill/></a:lnR><a:lnT w="9525">%s</a:lnT><a:noFill/></a:tcPr></a:tc>]]
  ):format(paragraph(runs), padding, padding, colour("bg2"))
end

local function rows(entries, box, scale)
  local size, padding = box.size * scale, math.floor(box.gap * scale / 2 * EMU)
  local lines = entries:map(function(entry)
    return ('<a:tr h="%d">%s%s</a:tr>'):format(
      2 * padding, cell(run(entry.term, size, true, "accent1"), padding), cell(run(entry.text, size), padding)
    )
  end)
  return ([[<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr id="30" name="rows"/><p:cNvGraphicFramePr/>
    <p:nvPr/></p:nvGraphicFramePr><p:xfrm><a:off x="%d" y="%d"/><a:ext cx="%d" cy="%d"/></p:xfrm>
    <a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table"><a:tbl><a:tblPr/>
    <a:tblGrid><a:gridCol w="%d"/><a:gridCol w="%d"/></a:tblGrid>%s</a:tbl></a:graphicData></a:graphic>
    </p:graphicFrame>]]
  ):format(
    box.x * EMU, box.y * EMU, box.width * EMU, 2 * padding * #entries,
    box.term * EMU, (box.width - box.term) * EMU, table.concat(lines)
  )
end

local function shapes(slide, layout)
  local found = pandoc.List({})
  for _, name in ipairs({ "kicker", "see", "rows", "panel", "caution", "footer" }) do
    local part, box, scale = slide[name], layout[name], slide.scale[name]
    local write = ({ rows = rows, panel = panel })[name]
    if part then
      found:insert(write and write(part, box, scale) or placeholder(name, paragraph(run(part, box.size * scale))))
    end
  end
  return found:map(function(xml) return pandoc.RawBlock("openxml", xml) end)
end

-- Pandoc keeps a picture and other shapes on one slide only as two columns.
return function(slide, layout)
  local headline = run(slide.headline, layout.headline.size * slide.scale.headline)
  -- PowerPoint's alt text comes from a picture's title.
  local chart = slide.chart and slide.chart:walk({
    Image = function(image) return pandoc.Image({}, image.src, image.attributes["fig-alt"] or "") end,
  })
  local column = { class = "column" }
  local picture = pandoc.Div(chart and { pandoc.Para(chart) } or {}, column)
  return pandoc.Blocks({
    pandoc.Header(2, { pandoc.RawInline("openxml", headline) }),
    pandoc.Div({ picture, pandoc.Div(shapes(slide, layout), column) }, { class = "columns" }),
    pandoc.Div(slide.notes or {}, { class = "notes" }),
  })
end
