"""Glassloop beside a minimal Chainlit app, on the same graph and scripted model, in Chromium: make bench"""
