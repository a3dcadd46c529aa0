// The usual rules, and none of the ways in which text becomes markup or code.
const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'write'];

module.exports = [
  require('@eslint/js').configs.recommended,
  {
    languageOptions: {globals: require('globals').browser},
    rules: {
      'eqeqeq': 'error',
      'max-len': ['error', 120],
      'no-eval': 'error',
      'no-restricted-properties': ['error', ...markup.map(property => ({property}))],
      'prefer-const': ['error', {destructuring: 'all'}],
    },
  },
];
