contact: the People Team (people@example.com)
confidential_route: the Ethics Office (speakup@example.com)
crisis_route: the Assistance Programme (https://support.example.com)
review:
  channel: CREVIEW
report:
  channel: CREPORT
