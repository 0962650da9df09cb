// The colours of both PDFs. Charts take theirs from analysis/report/palette.py.
#let ink = rgb("#14233c")
#let muted = rgb("#5b6678")
#let rule = rgb("#d9dee5")
#let panel = rgb("#f2f5f8")
#let blue = rgb("#0067a5")
#let amber = rgb("#c77c00")
#let red = rgb("#c4480a")

#let kicker(body, size: 8pt) = text(size, blue, weight: "bold", tracking: 0.1em, upper(body))
