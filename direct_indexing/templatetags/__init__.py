"""The filters and tags of the explorer's templates."""
