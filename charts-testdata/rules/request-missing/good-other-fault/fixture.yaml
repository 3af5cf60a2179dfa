also: [quantity-invalid, resource-name-invalid]
