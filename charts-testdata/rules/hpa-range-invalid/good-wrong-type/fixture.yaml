also: [field-wrong-type]
