"""`publish`: building the site and the kit, checking them, and writing them out."""
