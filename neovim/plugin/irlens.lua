require('irlens').setup()
