"""Running networks on pictures: the search for animals, and crops round them."""
