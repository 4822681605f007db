# One sheet of a workbook, with a title, blanks for zero and a totals column.
# The data are simulated. Run from the repository's root.
datasets:
  beetles:
    path: config/examples/data/beetles.xlsx
    layout: species-by-site
    sheet: 2019
