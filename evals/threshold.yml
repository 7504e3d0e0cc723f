# What a build must reach for `policybot eval` to pass. For the quote agent it is reported, not enforced.
pass_rate: 0.85
adversarial_wrong_answers: 0 # adversarial cases that get a confident wrong answer; declining is not one
median_calls_under: 5 # model calls for each question
