title: "Sale: today"
