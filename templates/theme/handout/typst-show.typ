#let side-box(colour, body) = block(
  width: 100%, inset: 10pt, fill: panel, stroke: (left: 3pt + colour), breakable: false, body,
)
#let key-box = side-box.with(blue)
#let warning-box = side-box.with(amber)
#let note-box(body) = block(width: 100%, inset: 10pt, fill: panel, text(9.3pt, body))
#let question-box(body) = block(width: 100%, inset: 10pt, stroke: 0.6pt + rule, breakable: false)[
  #block(below: 0.8em, kicker(size: 7.5pt)[Check yourself])
  #body
]
#let reading-box(body) = {
  set par(hanging-indent: 1.5em, spacing: 0.9em)
  text(8.8pt, body)
}
#let answer-box(body) = block(text(9.3pt, muted)[*Answer.* #body])

#let handout(title: none, subtitle: none, prices: none, typeface: none, body) = {
  set document(title: title)
  set text(10pt, ink, font: typeface, lang: "en")
  set par(leading: 0.72em, spacing: 1.2em)
  set page(
    paper: "a4",
    margin: (x: 2.5cm, top: 2.3cm, bottom: 2.6cm),
    footer: context text(8pt, muted, grid(
      columns: (1fr, auto), column-gutter: 2em, prices, counter(page).display(),
    )),
  )
  set list(spacing: 0.9em)
  set enum(spacing: 0.9em)
  show link: set text(blue)
  show ref: set text(blue)
  show math.equation: set text(11pt)

  set heading(numbering: (..levels) => if levels.pos().len() < 3 {
    text(blue, numbering("1.1", ..levels))
  })
  show heading: set block(above: 1.7em, below: 0.9em)
  show heading.where(level: 1): set text(16pt)
  show heading.where(level: 1): set block(width: 100%, inset: (top: 10pt), stroke: (top: 1.2pt + ink))
  show heading.where(level: 1): it => place.flush() + it // no figure floats into the next chapter
  show heading.where(level: 2): set text(12pt)

  set table(
    inset: (x: 5pt, y: 5pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.9pt + ink } else { 0.5pt + rule }, top: none),
  )
  set table.hline(stroke: 0.9pt + ink)
  show table: set text(8.8pt)
  show table: set par(leading: 0.5em)
  show table: it => {
    show emph: interval => box(text(muted, interval.body))
    it
  }
  show table.cell.where(y: 0): set text(weight: "bold")
  show table.cell.where(y: 0): set align(bottom)
  show figure: set block(above: 1.6em, below: 1.6em)
  show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
  show figure.where(kind: "quarto-float-tbl"): it => context block(
    breakable: measure(it, width: 16cm).height > 8cm, it,
  )
  show figure.where(kind: "quarto-float-fig"): it => {
    show image: picture => pad(x: 5%, picture)
    // A tall figure floats, or it would often leave half a page empty before it.
    context if measure(it, width: 16cm).height > 8cm { place(auto, float: true, it) } else { it }
  }
  show figure.caption: it => block(width: 100%, sticky: it.position == top, align(left, text(8.8pt, muted, it)))

  v(1cm)
  kicker[Handout]
  block(above: 12pt, text(26pt, weight: "bold", par(leading: 0.5em, title)))
  block(above: 14pt, below: 20pt, text(13pt, muted, subtitle))
  outline(title: none, depth: 1)
  v(12pt)
  body
}

#show: handout.with(
  title: [$title$],
  subtitle: [$subtitle$],
  prices: [$prices$],
  typeface: "$mainfont$",
)
