package scaffold

var FileNames = fileNames
