"""What the HTML pages of every feature share: access checks, forms, template tags and middleware."""
