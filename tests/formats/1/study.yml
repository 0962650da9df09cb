# Every key of format 1. Users keep files like this one, so never edit it to make a test pass.
version: 1
title: Retention calls
data: calls.csv
treatment: arm
control: "No"
outcome: churned
features: [tenure, plan]
id: account
offers: [Call, Letter]
categorical: [plan]
funnel: [complained]
goal: lower
propensity: {Call: 25%, Letter: chance}
blank_outcomes: drop
truth: {Call: call_effect, Letter: letter_effect}
file: {sheet: Results, encoding: cp1252, decimal: ",", dates: day_first}
seed: 7
margin: 60%
cost: {Call: 2.5, Letter: postage}
value: 240
discount: {Call: 10%, Letter: 5}
outcome_is: before_discount
fixed_cost: 1500
budget: 20000
max_contacts: 20%
audience: 250000
rules: {new: tenure < 12}
currency: EUR
assumed: [value]
notes: [Spring wave.]
labels: {tenure: months as a member}
units:
  customer: member
  customers: members
  offer: approach
  contact: approach
  outcome: churn
  outcome_in: rate
  profit_in: points
