-- The handout's boxes: ::: key, ::: note, ::: warning, and ::: question with an ::: answer in it.

local BOXES = { key = true, note = true, warning = true, question = true, answer = true }

local function between(format, before, blocks, after)
  return { pandoc.RawBlock(format, before) } .. blocks .. { pandoc.RawBlock(format, after) }
end

function Div(div)
  local kind = div.classes[1]
  if not BOXES[kind] then return nil end
  if FORMAT == "typst" then
    return between("typst", ("#%s-box["):format(kind), div.content, "]")
  elseif kind == "answer" then
    return between("html", "<details><summary>Answer</summary>", div.content, "</details>")
  end
end
