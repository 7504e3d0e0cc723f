contact: the People Team (people@example.com)
review:
  channel: CREVIEW
report:
  channel: CREPORT
