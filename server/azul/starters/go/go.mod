module bot/starter-name

go 1.21
