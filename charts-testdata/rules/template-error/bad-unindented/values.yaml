settings: {currency: EUR, region: west}
