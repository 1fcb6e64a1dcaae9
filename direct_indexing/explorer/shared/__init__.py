"""What any page may use: what an address asks for, links, charts, paging and lists of activities."""
