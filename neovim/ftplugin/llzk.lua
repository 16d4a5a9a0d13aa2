require('irlens').attach('llzk', '//')
