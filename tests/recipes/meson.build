project('recipe', 'cpp', 'cuda')
executable('app', 'whole.cu', dependencies: dependency('cuda'))
