<SUBMISSION>
<ACCESSION-NUMBER>0009900202-24-000031
<TYPE>8-K
<PUBLIC-DOCUMENT-COUNT>2
<PERIOD>20240730
<ITEMS>2.02
<ITEMS>9.01
<FILING-DATE>20240730
<FILER>
<COMPANY-DATA>
<CONFORMED-NAME>BRACKENFORD WATER HOLDINGS CORP
<CIK>0009900202
<ASSIGNED-SIC>4941
<IRS-NUMBER>009900202
<STATE-OF-INCORPORATION>OH
<FISCAL-YEAR-END>1231
</COMPANY-DATA>
<FILING-VALUES>
<FORM-TYPE>8-K
<ACT>34
<FILE-NUMBER>001-99202
<FILM-NUMBER>24990231
</FILING-VALUES>
<BUSINESS-ADDRESS>
<STREET1>7 CISTERN STREET
<CITY>BRACKENFORD
<STATE>OH
<ZIP>43999
<PHONE>614-555-0177
</BUSINESS-ADDRESS>
</FILER>
<FILER>
<COMPANY-DATA>
<CONFORMED-NAME>BRACKENFORD WATER CO
<CIK>0009900203
<ASSIGNED-SIC>4941
<IRS-NUMBER>009900203
<STATE-OF-INCORPORATION>OH
<FISCAL-YEAR-END>1231
</COMPANY-DATA>
<FILING-VALUES>
<FORM-TYPE>8-K
<ACT>34
<FILE-NUMBER>001-99203
<FILM-NUMBER>24990232
</FILING-VALUES>
<BUSINESS-ADDRESS>
<STREET1>7 CISTERN STREET
<CITY>BRACKENFORD
<STATE>OH
<ZIP>43999
<PHONE>614-555-0177
</BUSINESS-ADDRESS>
</FILER>
<DOCUMENT>
<TYPE>8-K
<SEQUENCE>1
<FILENAME>form8-k.htm
<TEXT>
<html>
<head><title>8-K</title></head>
<body style="font-family:'Times New Roman',serif;font-size:10pt">
<p style="margin:8pt 0 0;text-align:center;font-size:14pt;font-weight:700">UNITED STATES<br/>SECURITIES AND EXCHANGE COMMISSION</p>
<p style="margin:8pt 0 0;text-align:center;font-size:16pt;font-weight:700">FORM 8-K</p>
<p style="margin:8pt 0 0;text-align:center;font-size:10pt;font-weight:700">CURRENT REPORT</p>
<p style="margin:8pt 0 0;text-align:center;font-size:10pt;font-weight:700">Date of report: July 30, 2024</p>
<p style="margin:8pt 0 0;text-align:center;font-size:14pt;font-weight:700">Brackenford Water Holdings Corp.<br/>Brackenford Water Company</p>
<p style="margin:14pt 0 0"><b>Item 2.02. Results of Operations and Financial Condition.</b></p>
<p style="margin:8pt 0 0;text-align:justify">On July&#160;30, 2024, the registrants announced their results for the second quarter. The release is furnished as Exhibit&#160;99.1. These companies and their figures are invented.</p>
<p style="margin:14pt 0 0"><b>Item 9.01. Financial Statements and Exhibits.</b></p>
<table style="width:100%;margin-top:4pt"><tr style="vertical-align:top"><td style="width:18pt"></td><td style="width:18pt">99.1</td><td><a href="ex99-1.htm">Press release of July&#160;30, 2024</a></td></tr></table>
<p style="margin:8pt 0 0;text-align:center;font-size:10pt;font-weight:700">SIGNATURE</p>
<p style="margin:8pt 0 0;text-align:justify">By: <u>/s/ Tobiah Renn</u><br/>Tobiah Renn, Treasurer</p>
</body>
</html>
</TEXT>
</DOCUMENT>
<DOCUMENT>
<TYPE>EX-99.1
<SEQUENCE>2
<FILENAME>ex99-1.htm
<DESCRIPTION>PRESS RELEASE
<TEXT>
<html>
<head><title>EX-99.1</title></head>
<body style="font-family:'Times New Roman',serif;font-size:10pt">
<p style="margin:8pt 0 0;text-align:center;font-size:13pt;font-weight:700">Brackenford Water Reports Second Quarter 2024 Results</p>
<p style="margin:8pt 0 0;text-align:justify">BRACKENFORD, Ohio &#8212; Brackenford Water Holdings Corp. today reported net income of $13.1&#160;million for the quarter, up from $11.9&#160;million a year ago.</p>
<table style="width:100%;margin-top:4pt"><tr style="vertical-align:top"><td style="width:18pt"></td><td style="width:18pt">&#8226;</td><td>New rates took effect on April&#160;1 and added $1.9&#160;million of revenue.</td></tr></table>
<table style="width:100%;margin-top:4pt"><tr style="vertical-align:top"><td style="width:18pt"></td><td style="width:18pt">&#8226;</td><td>Crews replaced 14.2 miles of main and 1,130 lead service lines.</td></tr></table>
<table style="border-collapse:collapse;width:100%;font-size:9pt;margin-top:6pt">
<tr><td style="width:48%"></td><td style="width:1%"></td><td style="width:1%"></td><td></td><td style="width:1%"></td><td style="width:1%"></td><td style="width:1%"></td><td></td><td style="width:1%"></td><td style="width:1%"></td><td style="width:1%"></td><td></td><td style="width:1%"></td><td style="width:1%"></td><td style="width:1%"></td><td></td><td style="width:1%"></td></tr>
<tr style="vertical-align:bottom"><td></td><td></td><td colspan="6" style="text-align:center;font-weight:700">Three Months Ended</td><td></td><td></td><td colspan="6" style="text-align:center;font-weight:700">Six Months Ended</td><td></td></tr>
<tr style="vertical-align:bottom"><td></td><td></td><td colspan="6" style="text-align:center;font-weight:700;border-bottom:1px solid #000">June 30,</td><td></td><td></td><td colspan="6" style="text-align:center;font-weight:700;border-bottom:1px solid #000">June 30,</td><td></td></tr>
<tr style="vertical-align:bottom"><td><i>(In thousands, unaudited)</i></td><td></td><td colspan="2" style="text-align:center;font-weight:700;border-bottom:1px solid #000">2024</td><td></td><td></td><td colspan="2" style="text-align:center;font-weight:700;border-bottom:1px solid #000">2023</td><td></td><td></td><td colspan="2" style="text-align:center;font-weight:700;border-bottom:1px solid #000">2024</td><td></td><td></td><td colspan="2" style="text-align:center;font-weight:700;border-bottom:1px solid #000">2023</td><td></td></tr>
<tr style="vertical-align:bottom;background-color:#cceeff"><td style="padding-left:10pt">Residential</td><td>&#160;</td><td>$</td><td style="text-align:right">41,286</td><td></td><td>&#160;</td><td>$</td><td style="text-align:right">38,914</td><td></td><td>&#160;</td><td>$</td><td style="text-align:right">79,553</td><td></td><td>&#160;</td><td>$</td><td style="text-align:right">75,102</td><td></td></tr>
<tr style="vertical-align:bottom"><td style="padding-left:10pt">Commercial and industrial</td><td>&#160;</td><td colspan="2" style="text-align:right">14,730</td><td></td><td>&#160;</td><td colspan="2" style="text-align:right">14,118</td><td></td><td>&#160;</td><td colspan="2" style="text-align:right">28,964</td><td></td><td>&#160;</td><td colspan="2" style="text-align:right">27,655</td><td></td></tr>
<tr style="vertical-align:bottom;background-color:#cceeff"><td style="padding-left:0pt"><b>Operating revenue</b></td><td>&#160;</td><td colspan="2" style="border-top:1px solid #000;text-align:right"><b>56,016</b></td><td></td><td>&#160;</td><td colspan="2" style="border-top:1px solid #000;text-align:right"><b>53,032</b></td><td></td><td>&#160;</td><td colspan="2" style="border-top:1px solid #000;text-align:right"><b>108,517</b></td><td></td><td>&#160;</td><td colspan="2" style="border-top:1px solid #000;text-align:right"><b>102,757</b></td><td></td></tr>
<tr style="vertical-align:bottom"><td style="padding-left:10pt">Operations and maintenance</td><td>&#160;</td><td colspan="2" style="text-align:right">24,871</td><td></td><td>&#160;</td><td colspan="2" style="text-align:right">24,309</td><td></td><td>&#160;</td><td colspan="2" style="text-align:right">49,212</td><td></td><td>&#160;</td><td colspan="2" style="text-align:right">47,786</td><td></td></tr>
<tr style="vertical-align:bottom;background-color:#cceeff"><td style="padding-left:10pt">Depreciation</td><td>&#160;</td><td colspan="2" style="text-align:right">9,406</td><td></td><td>&#160;</td><td colspan="2" style="text-align:right">8,872</td><td></td><td>&#160;</td><td colspan="2" style="text-align:right">18,731</td><td></td><td>&#160;</td><td colspan="2" style="text-align:right">17,650</td><td></td></tr>
<tr style="vertical-align:bottom"><td style="padding-left:0pt"><b>Operating income</b></td><td>&#160;</td><td colspan="2" style="border-top:1px solid #000;text-align:right"><b>21,739</b></td><td></td><td>&#160;</td><td colspan="2" style="border-top:1px solid #000;text-align:right"><b>19,851</b></td><td></td><td>&#160;</td><td colspan="2" style="border-top:1px solid #000;text-align:right"><b>40,574</b></td><td></td><td>&#160;</td><td colspan="2" style="border-top:1px solid #000;text-align:right"><b>37,321</b></td><td></td></tr>
<tr style="vertical-align:bottom;background-color:#cceeff"><td style="padding-left:0pt">Interest expense</td><td>&#160;</td><td colspan="2" style="text-align:right">(5,218</td><td>)</td><td>&#160;</td><td colspan="2" style="text-align:right">(4,760</td><td>)</td><td>&#160;</td><td colspan="2" style="text-align:right">(10,391</td><td>)</td><td>&#160;</td><td colspan="2" style="text-align:right">(9,433</td><td>)</td></tr>
<tr style="vertical-align:bottom"><td style="padding-left:0pt">Income taxes</td><td>&#160;</td><td colspan="2" style="text-align:right">(3,469</td><td>)</td><td>&#160;</td><td colspan="2" style="text-align:right">(3,169</td><td>)</td><td>&#160;</td><td colspan="2" style="text-align:right">(6,338</td><td>)</td><td>&#160;</td><td colspan="2" style="text-align:right">(5,856</td><td>)</td></tr>
<tr style="vertical-align:bottom;background-color:#cceeff"><td style="padding-left:0pt"><b>Net income</b></td><td>&#160;</td><td style="border-top:1px solid #000;border-bottom:3px double #000"><b>$</b></td><td style="border-top:1px solid #000;border-bottom:3px double #000;text-align:right"><b>13,052</b></td><td></td><td>&#160;</td><td style="border-top:1px solid #000;border-bottom:3px double #000"><b>$</b></td><td style="border-top:1px solid #000;border-bottom:3px double #000;text-align:right"><b>11,922</b></td><td></td><td>&#160;</td><td style="border-top:1px solid #000;border-bottom:3px double #000"><b>$</b></td><td style="border-top:1px solid #000;border-bottom:3px double #000;text-align:right"><b>23,845</b></td><td></td><td>&#160;</td><td style="border-top:1px solid #000;border-bottom:3px double #000"><b>$</b></td><td style="border-top:1px solid #000;border-bottom:3px double #000;text-align:right"><b>22,032</b></td><td></td></tr>
</table>
</body>
</html>
</TEXT>
</DOCUMENT>
</SUBMISSION>
