#!/usr/bin/env python3
from iaticloud.cli import main

if __name__ == "__main__":
    main()
