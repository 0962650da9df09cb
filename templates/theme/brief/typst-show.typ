#let part(look, box, scale, ..bodies) = place(top + left, dx: box.x, dy: box.y, block(
  width: box.width, height: box.height,
  text(box.at("size", default: 12pt) * scale, look(box, scale, ..bodies)),
))

#let kicker-part(box, _, body) = kicker(size: box.size, body)
#let headline-part(box, scale, body) = heading(text(box.size * scale, body))
#let see-part(_, __, body) = text(muted, body)
#let footer-part = see-part
#let number-part(_, __, body) = align(right, text(muted, body))
#let caution-part(_, __, body) = text(red, weight: "bold", body)
#let chart-part(_, __, body) = body

#let panel-part(box, scale, ..bodies) = block(
  width: 100%, height: 100%, inset: box.inset, fill: ink,
  stack(spacing: box.gap * scale, ..bodies.pos().chunks(2).map(((term, body)) => stack(
    spacing: 2pt, text(box.term * scale, white, weight: "bold", term), text(rule, body),
  ))),
)

#let rows-part(box, scale, ..bodies) = grid(
  columns: (box.term, 1fr),
  inset: (x, _) => (y: box.gap * scale / 2, right: if x == 0 { 12pt } else { 0pt }),
  stroke: (top: 0.75pt + rule),
  ..bodies.pos().chunks(2).map(((term, body)) => (text(blue, weight: "bold", term), body)).flatten(),
)

#set document(title: [$pagetitle$])
#set page(width: 960pt, height: 540pt, margin: 0pt, numbering: none)
#set text(ink, font: "$mainfont$", lang: "en", top-edge: 0.96em, bottom-edge: -0.26em)
#set par(leading: 0pt)
#set image(width: 100%)
