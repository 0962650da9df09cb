# The default study: a simulated e-mail test whose true effects are known.
# Every key is described in docs/study-file.md.
title: Spring e-mail test
data: data/synthetic/email_experiment.csv
id: customer_id
treatment: segment
control: No E-Mail
outcome: spend
features: [recency, history, mens, womens, zip_code, newbie, channel]
funnel: [visit]
truth: true_uplift

margin: 35%
cost: 0.50

labels:
  recency: months since last order
  history: past-year spend
  mens: a menswear order
  womens: a womenswear order
  zip_code: area
  newbie: a new account
units:
  offer: e-mail
  contact: e-mail
notes:
  - The customers in this study are simulated.
