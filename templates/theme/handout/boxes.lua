-- The handout's boxes: ::: key, ::: note, ::: warning, ::: reading, ::: question and ::: answer.

local BOXES = { key = true, note = true, warning = true, reading = true, question = true, answer = true }

local function between(format, before, blocks, after)
  return { pandoc.RawBlock(format, before) } .. pandoc.Blocks(blocks) .. { pandoc.RawBlock(format, after) }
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

local function needs_its_lead_in(block)
  if block and block.t == "BulletList" then return true end
  local first = block and block.t == "Para" and block.content[1]
  return first and first.t == "Math" and first.mathtype == "DisplayMath"
end

-- On paper, the sentence that leads to an equation or a list stays on its page.
function Blocks(blocks)
  if FORMAT ~= "typst" then return nil end
  local kept = pandoc.Blocks({})
  for place, block in ipairs(blocks) do
    local leads = block.t == "Para" and needs_its_lead_in(blocks[place + 1])
    kept:extend(leads and between("typst", "#block(width: 100%, sticky: true)[", { block }, "]") or { block })
  end
  return kept
end
