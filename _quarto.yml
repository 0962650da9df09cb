# `quarto render` analyses study.yml and writes the documents to _output/.
# The margin and cost belong in study.yml, or: quarto render -P margin:0.3 -P cost:0.25
project:
  type: default
  pre-render: templates/hooks/pre-render.py    # analyses, and fills in the two sources
  render:
    - _generated/handout.qmd                   # from chapters/
    - _generated/brief.qmd                     # from templates/brief.qmd
  output-dir: _generated/rendered
  post-render: templates/hooks/post-render.py  # moves the documents, once all are done

lang: en
