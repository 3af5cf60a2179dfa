also: [field-unknown]
