require('irlens').attach('llvm', ';')
