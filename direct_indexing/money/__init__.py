"""The arithmetic on a record: conversion, sums, and the split by place, sector and quarter. Pure, like `reading`."""
