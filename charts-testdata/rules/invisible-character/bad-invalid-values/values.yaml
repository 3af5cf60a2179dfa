level: info
zones:
 - a # want
