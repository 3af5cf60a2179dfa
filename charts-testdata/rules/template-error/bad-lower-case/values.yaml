title: Sale
