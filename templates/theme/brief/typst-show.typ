#let descent = 0.26em // with the top edge, the line height of the other formats
#let lines(body) = pad(bottom: descent, body)

#let part(look, box, ..bodies) = place(top + left, dx: box.x, dy: box.y, block(
  width: box.width, height: box.height,
  text(box.at("size", default: 12pt), look(box, ..bodies)),
))

#let kicker-part(box, body) = kicker(size: box.size, body)
#let headline-part(box, body) = heading(text(box.size, body))
#let see-part(_, body) = text(muted, body)
#let footer-part = see-part
#let number-part(_, body) = align(right, text(muted, body))
#let caution-part(_, body) = text(red, weight: "bold", body)
#let chart-part(_, body) = body

#let panel-part(box, ..bodies) = block(
  width: 100%, height: 100%, inset: box.inset, fill: ink,
  stack(spacing: box.gap, ..bodies.pos().chunks(2).map(((term, body)) => stack(
    spacing: 2pt, text(box.term, white, weight: "bold", lines(term)), text(rule, lines(body)),
  ))),
)

#let rows-part(box, ..bodies) = grid(
  columns: (box.column, 1fr),
  inset: (x, _) => (y: box.gap / 2, right: if x == 0 { 12pt } else { 0pt }),
  stroke: (top: 0.75pt + rule),
  ..bodies.pos().chunks(2).map(((term, body)) => (text(blue, weight: "bold", term), lines(body))).flatten(),
)

#set document(title: [$pagetitle$])
#set page(width: 960pt, height: 540pt, margin: 0pt, numbering: none)
#set text(ink, font: "$mainfont$", lang: "en", top-edge: 0.96em)
#set par(leading: descent)
#set image(width: 100%)
